# What each part of the structural pipeline is worth: every variant leaves one out.
dataset: ../datasets/demo
notebook: ablation
variants:
  full: pipelines/structural.yaml
  no-headers: {pipeline: pipelines/structural.yaml, set: {chunker.header: []}}
  no-table-descriptions: {pipeline: pipelines/structural.yaml, set: {chunker.tables: markdown}}
  no-parents: {pipeline: pipelines/structural.yaml, set: {hydrator: chunks}}
  no-hybrid: {pipeline: pipelines/structural.yaml, set: {retriever.mode: dense}}
  no-structure: {pipeline: pipelines/structural.yaml, set: {structure: null}}
