# What each part of the structural pipeline is worth: every variant leaves one out.
dataset: ../datasets/demo
notebook: ablation
variants:
  full: pipelines/structural.yaml
  no-headers: {pipeline: pipelines/structural.yaml, set: {chunker.header: []}}
  no-table-descriptions: {pipeline: pipelines/structural.yaml, set: {chunker.tables: markdown}}
  no-structure: {pipeline: pipelines/structural.yaml, set: {structure: null}}
  no-parents: {pipeline: pipelines/structural.yaml, set: {hydrator: chunks}}
  no-focus: {pipeline: pipelines/structural.yaml, set: {hydrator: parents}}
  no-keywords: {pipeline: pipelines/structural.yaml, set: {retriever.keyword: 0}}
  no-vectors: {pipeline: pipelines/structural.yaml, set: {retriever.dense: 0}}
  no-document-prior: {pipeline: pipelines/structural.yaml, set: {retriever.document: 0}}
  no-topic: {pipeline: pipelines/structural.yaml, set: {retriever.topic: false}}
  no-heading-match: {pipeline: pipelines/structural.yaml, set: {retriever.heading: 0}}
  no-table-size: {pipeline: pipelines/structural.yaml, set: {retriever.table_size: 0}}
  no-row-labels: {pipeline: pipelines/structural.yaml, set: {retriever.row_labels: 0}}
  no-references: {pipeline: pipelines/structural.yaml, set: {retriever.reference: 0}}
