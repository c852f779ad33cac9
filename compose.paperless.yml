# Paste the service and the volume into paperless-ngx's docker-compose.yml. docs/paperless.md has the steps.
services:
  docman:
    build: ./docman # a checkout of docman
    restart: unless-stopped
    depends_on:
      - webserver
    environment:
      PAPERLESS_TOKEN: ${DOCMAN_PAPERLESS_TOKEN:?set it in .env to the API token of the paperless user docman}
      DOCMAN_TOKEN: ${DOCMAN_TOKEN:?set it in .env to a long random password}
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - docman:/data

volumes:
  docman:
