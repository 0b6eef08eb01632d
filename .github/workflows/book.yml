name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          # The last one listed becomes python3. The other tries the newest scikit-learn.
          python-version: |
            3.13
            3.11
          cache: pip
      - run: bash .ci/run
        env:
          CHROMIUM: google-chrome
      - uses: actions/upload-pages-artifact@v4
        with:
          path: _build/html

  publish:
    if: >-
      github.ref == 'refs/heads/main' &&
      (github.event_name == 'workflow_dispatch' || vars.PUBLISH_PAGES == 'true')
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
