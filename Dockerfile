ARG BUILD_IMAGE=docker.io/library/golang:1.26
# Red Hat's certification asks for a UBI base, such as registry.access.redhat.com/ubi9/ubi-micro.
ARG BASE_IMAGE=scratch

FROM --platform=$BUILDPLATFORM $BUILD_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH \
    go build -trimpath -gcflags all=-dwarf=false -ldflags "-s -w -X main.version=$VERSION" -o /out/ . ./cmd/arcus-agent ./cmd/arcus-backup ./cmd/arcus-router

FROM $BASE_IMAGE
ARG VERSION=dev
ARG RELEASE=1
LABEL name="arcus-operator" \
      vendor="The ARCUS Operator project" \
      maintainer="The ARCUS Operator project" \
      version="$VERSION" \
      release="$RELEASE" \
      summary="A Kubernetes operator for ARCUS" \
      description="Runs ARCUS cache clusters and their ZooKeeper ensembles. Their pods copy an agent from this image." \
      org.opencontainers.image.source="https://github.com/arcus-operator/arcus-operator" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /out/ /usr/local/bin/
# The public authorities, for backups to a bucket.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY LICENSE /licenses/
ENV PATH=/usr/local/bin:/usr/bin:/bin
USER 65532:65532
ENTRYPOINT ["arcus-operator"]
