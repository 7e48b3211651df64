name: ci
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-checks-${{ hashFiles('uv.lock') }}
      - run: .ci/run

  weaviate:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    services:
      weaviate:
        image: cr.weaviate.io/semitechnologies/weaviate:1.39.0
        ports:
          - 127.0.0.1:8080:8080
          - 127.0.0.1:50051:50051
        env:
          DISABLE_TELEMETRY: "true"
          API_BASED_MODULES_DISABLED: "true"
          AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "false"
          AUTHENTICATION_APIKEY_ENABLED: "true"
          AUTHENTICATION_APIKEY_USERS: tests
          AUTHENTICATION_APIKEY_ALLOWED_KEYS: key-for-tests
          PERSISTENCE_DATA_PATH: /var/lib/weaviate
          CLUSTER_HOSTNAME: node1
        options: >-
          --health-cmd "wget --quiet --spider http://127.0.0.1:8080/v1/.well-known/ready"
          --health-interval 2s
          --health-retries 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-weaviate-${{ hashFiles('uv.lock') }}
      - run: make install-all
      - run: .venv/bin/pytest -m weaviate
        env:
          KBBENCH_WEAVIATE_URL: http://127.0.0.1:8080
          KBBENCH_WEAVIATE_KEY: key-for-tests
          KBBENCH_WEAVIATE_RESTART: docker restart --signal KILL ${{ job.services.weaviate.id }}
