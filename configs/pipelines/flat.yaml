# A stronger baseline with no structure: plain text under the file's name, searched by vector and keyword.
parser: {use: pypdf}
chunker: {use: recursive, size: 1000, overlap: 100, header: [name]}
embedder: {use: local, model: sentence-transformers/all-MiniLM-L6-v2}
retriever: {use: flat, mode: hybrid}
