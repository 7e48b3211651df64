name: demo
description: >-
  Contracts, manuals, accounts, policies and web pages of Quillwater Instruments, a fictional maker of water quality
  sondes. It shows the tool and supports no claim about which pipeline is best.
licence: The same as kbbench
labelled_by: Model-labelled. The language model that wrote the documents wrote the questions, before any pipeline was run.
