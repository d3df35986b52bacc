# From the top of the repository: docker build --file deploy/docker/Dockerfile --tag onsale .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data onsale
COPY --from=build /source/target/release/onsale /usr/local/bin/onsale
USER 10001
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["onsale"]
CMD ["serve", "--listen", "0.0.0.0:8080", "--data", "/data/store"]
