# The main job: the usual baseline against the structural pipeline. Paths start from this file's folder.
dataset: ../datasets/demo
variants:
  naive: pipelines/naive.yaml
  structural: pipelines/structural.yaml
answers:
  # Answers are slow on a CPU, so each variant answers the same seeded sample. Remove the line to answer all.
  sample: 12
  seed: 0
