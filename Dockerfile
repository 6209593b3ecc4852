# The builder runs on this machine's architecture and cross-compiles.
FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY pkg pkg
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
# The Makefile explains these flags.
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -tags grpcnotrace -gcflags=all=-l -ldflags "-s -w -X main.release=$VERSION" -o /gcs-waiter ./cmd/gcs-waiter

FROM scratch
ARG VERSION=dev
LABEL org.opencontainers.image.title="gcs-waiter" \
      org.opencontainers.image.description="Waits until a Ray cluster's GCS is ready" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="$VERSION"
COPY --from=build /gcs-waiter /gcs-waiter
# The user of Ray's images, so that it can read a key made in one of them.
USER 1000:100
ENTRYPOINT ["/gcs-waiter"]
