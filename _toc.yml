format: jb-book
root: book/welcome
parts:
  - caption: "Part I: How the number is made"
    numbered: 1
    chapters:
      - file: notebooks/01-gini
      - file: notebooks/02-iris
      - file: notebooks/03-titanic-depth-2
      - file: notebooks/04-titanic-depth-4
      - file: notebooks/05-discussion
  - caption: Reference
    chapters:
      - file: book/running
      - file: book/glossary
      - file: book/helpers
      - file: book/references
      - file: book/source-article
