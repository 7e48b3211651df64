# The baseline that most projects start with: plain text, cut by length, searched by vector.
parser: {use: pypdf}
chunker: {use: recursive, size: 500, overlap: 50}
embedder: {use: local, model: sentence-transformers/all-MiniLM-L6-v2}
retriever: {use: flat, mode: dense}
