# Test everything, and publish main to GitHub Pages. See docs/publishing.md.
name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  library:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # As `make test-bare`, since Windows has no make.
      - run: python -m pip install -c requirements.lock . pytest hypothesis
      - run: pytest -o addopts= -o pythonpath= --confcutdir=tests/library -q tests/library

  # The room in which students' code runs where there is no bubblewrap.
  room:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -r requirements.lock -e .
      - run: pytest -q tests/course/test_room.py -k deno

  book:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    outputs:
      launch: ${{ steps.launch.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Ubuntu's AppArmor would stop bubblewrap, and in CI its tests fail rather than skip.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: launch
        if: hashFiles('_build/html/launch/*') != ''
        uses: actions/upload-artifact@v7
        with:
          name: launch
          path: |
            _build/html/launch
            _build/html/binder

  publish:
    if: github.event_name == 'push'
    needs: [library, book]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: publish
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # Colab and Binder read from a branch, which holds nothing else.
  notebooks:
    if: github.event_name == 'push' && needs.book.outputs.launch != ''
    needs: [library, book]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    concurrency: notebooks
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - run: git switch --orphan notebooks
      - uses: actions/download-artifact@v8
        with:
          name: launch
      - run: |
          git add --all
          git -c user.name="$GITHUB_ACTOR" -c user.email= commit --quiet -m "Publish $GITHUB_SHA"
          git push --force origin notebooks
