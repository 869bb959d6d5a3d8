"""PDFs. `process` is the way in: the modules that use PDFium are loaded only in the child that it starts."""
