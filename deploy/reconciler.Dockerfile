# The reconciler's image with the tools that hooks commonly use: argocd, helm, kustomize, kubectl and tofu.
#   docker build -f deploy/reconciler.Dockerfile --build-arg BASE=REGISTRY/argosy-reconciler:VERSION deploy
# The base has no package manager, so add a tool by copying its program.
ARG BASE
FROM quay.io/argoproj/argocd:v3.5.1 AS argocd
FROM ghcr.io/opentofu/opentofu:1.11-minimal AS tofu

FROM ${BASE}
ARG TARGETARCH
ARG KUBECTL_VERSION=v1.36.0
COPY --from=argocd /usr/local/bin/argocd /usr/local/bin/helm /usr/local/bin/kustomize /usr/local/bin/
COPY --from=tofu /usr/local/bin/tofu /usr/local/bin/
ADD --chmod=755 https://dl.k8s.io/release/${KUBECTL_VERSION}/bin/linux/${TARGETARCH}/kubectl /usr/local/bin/
