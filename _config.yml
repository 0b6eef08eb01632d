title: Reading Feature Importance
author: the tree-importance-book authors
copyright: "2026"

# Anything outside _toc.yml stays unpublished.
only_build_toc_files: true
exclude_patterns: [".*", venv, _build, "**.ipynb_checkpoints"]

# Pages show the stored outputs. nbval is what keeps those true.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  local_extensions:
    book_download: book/_sphinx
    editions: book/_sphinx
    endings: book/_sphinx
    figures: book/_sphinx
    notebook_downloads: book/_sphinx
    opening: book/_sphinx
    pdf_link: book/_sphinx
    plumbing: book/_sphinx
    section_links: book/_sphinx
    section_search: book/_sphinx
    site_text: book/_sphinx
    solutions: book/_sphinx
  config:
    # Jupyter Book's own list, less sphinx_thebe (which throws a script error on every page) and
    # what the book does not use, plus a copy of MathJax so that pages need no network.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_comments  # idle, but Jupyter Book passes it a setting
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx_book_theme
      - sphinx-mathjax-offline
      - book_download
      - editions
      - endings
      - figures
      - notebook_downloads
      - opening
      - pdf_link
      - plumbing
      - section_links
      - section_search
      - site_text
      - solutions
    language: en
    myst_heading_anchors: 3
    html_static_path: [book/_static]
    templates_path: [book/_sphinx/templates]
    html_favicon: book/_static/mark.svg
    html_css_files:
      - fonts/fonts.css
      - treebook.css
      - css/frame.css
      - css/text.css
      - css/code.css
      - css/figures.css
      - css/endings.css
      - css/search.css
    html_js_files: [treebook.js, navigation.js]
    html_sidebars:
      "**": [navbar-logo.html, search-button-field.html, pdf-link.html, sbt-sidebar-nav.html]
    html_context:
      default_mode: auto  # unset, the theme logs an error on every page
    html_theme_options:
      article_header_end: [language-switch.html, article-header-buttons.html]
      home_page_in_toc: false  # the mark leads there
      use_fullscreen_button: false
      navbar_persistent: []  # or the page shows two search bars
      search_bar_text: Search this book
