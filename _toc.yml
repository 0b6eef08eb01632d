format: jb-book
root: book/welcome
parts:
  - caption: The book in brief
    chapters:
      - file: notebooks/guide
  - caption: "Part I: How the number is made"
    numbered: 1
    chapters:
      - file: notebooks/01-gini
      - file: notebooks/02-iris
      - file: notebooks/03-titanic-depth-2
      - file: notebooks/04-titanic-depth-4
      - file: notebooks/05-discussion
  - caption: "Part II: What to do instead"
    numbered: 1
    chapters:
      - file: notebooks/06-forests-and-boosting
      - file: notebooks/07-noise
      - file: notebooks/08-held-out
      - file: notebooks/09-shared-credit
      - file: notebooks/10-how-much
      - file: notebooks/11-your-data
  - caption: "Part III: Numbers, boosting and SHAP"
    numbered: 1
    chapters:
      - file: notebooks/12-numeric-targets
      - file: notebooks/13-boosting
      - file: notebooks/14-shap
      - file: notebooks/15-scoreboard
  - caption: "Part IV: At work"
    numbered: 1
    chapters:
      - file: notebooks/16-which-columns
      - file: notebooks/17-related-effects
      - file: notebooks/18-bike-rentals
  - caption: Reference
    chapters:
      - file: notebooks/appendix-seven-segments
      - file: book/running
      - file: book/glossary
      - file: book/helpers
      - file: book/tables
      - file: book/audit
      - file: book/references
      - file: book/source-article
