# Copy to .github/workflows/retrieval.yml. It expects kbbench in requirements.txt, an experiment in
# configs/compare.yaml, and a baseline made by: kbbench baseline runs/compare baseline.json
name: retrieval
on:
  pull_request:
  push:
    branches: [main] # A pull request can restore the cache of its base branch, so main has to fill one.
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      KBBENCH_CACHE: ~/.cache/kbbench
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -r requirements.txt
      # The cache holds the text of the documents. Entries are named by content, so an older cache is always safe.
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/kbbench
            ~/.cache/huggingface
          key: kbbench-${{ runner.os }}-${{ hashFiles('requirements.txt', 'configs/**', 'datasets/**') }}
          restore-keys: kbbench-${{ runner.os }}-
      - id: run
        run: kbbench run configs/compare.yaml --no-answers --no-mlflow --out runs/ci
      # A run in which a variant or a query failed exits 1, and the gate then says which.
      - if: ${{ !cancelled() && steps.run.outcome != 'skipped' }}
        run: kbbench gate runs/ci --baseline baseline.json --junit runs/gate.xml --markdown "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: retrieval-report
          path: |
            runs/ci/report.html
            runs/gate.xml
