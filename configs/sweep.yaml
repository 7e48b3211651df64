# Three chunkers by four retrieval settings. See what it will take with: kbbench run configs/sweep.yaml --dry-run
dataset: ../datasets/demo
notebook: sweep
variants:
  naive: pipelines/naive.yaml
  layout:
    pipeline: pipelines/structural.yaml
    grid:
      chunker:
        fixed: {use: fixed, size: 200, header: [title]}
        recursive: {use: recursive, size: 600, overlap: 60, header: [title]}
        parents: {use: parent_child}
      retriever:
        dense: {use: flat, mode: dense}
        keyword: {use: flat, mode: keyword}
        hybrid: {use: flat, mode: hybrid}
        routed: {use: routed}
decide:
  baseline: naive
  # The choice is made without these questions, and then tested on them.
  holdout: 0.3
