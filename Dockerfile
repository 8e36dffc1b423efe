# docker build -t testwright .
# docker run --rm -v "$PWD:/package" --user "$(id -u)" testwright generate --model none
FROM rust:1.95-bookworm AS build
COPY . /source
RUN cargo install --locked --path /source/host --root /usr/local

FROM node:22-bookworm
COPY --from=build /usr/local/bin/testwright /usr/local/bin/testwright
# Any user id can write here. Mount a volume on it to keep the downloads.
RUN mkdir -m 1777 /cache
ENV HOME=/cache
USER node
WORKDIR /package
ENTRYPOINT ["testwright"]
