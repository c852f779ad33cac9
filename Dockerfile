# docman as a service beside a document manager: see docs/paperless.md.
FROM python:3.13-slim

# Tesseract reads the scans that are uploaded to docman itself. Add packages such as tesseract-ocr-deu for more languages.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=target=/source pip install --no-cache-dir /source

RUN useradd --uid 1000 --create-home docman && install --directory --owner docman --mode 700 /data
USER docman
VOLUME /data
ENV DOCMAN_COLLECTION=/data

EXPOSE 8765
ENTRYPOINT ["docman"]
CMD ["serve", "--create", "--sync", "--hide-token", "--host", "0.0.0.0", "--port", "8765"]
