# What the Japanese site has in place of the English text in _config.yml and _toc.yml.
# Without this file, `treebook build` makes the English site alone.
name: 日本語
untranslated: （このページは未訳）
config:
  title: 特徴量重要度の読み方
  author: 本書の執筆者一同
captions:
  "Part I: How the number is made": 第I部：重要度はどう計算されるか
  "Part II: What to do instead": 第II部：代わりに何を使うか
  Reference: 資料
