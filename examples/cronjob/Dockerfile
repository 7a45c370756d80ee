# The reconciler with the tools that hooks commonly use. Put a Linux build of argosy,
# made with CGO_ENABLED=0, beside this file.
FROM quay.io/argoproj/argocd:v3.5.1 AS argocd
FROM ghcr.io/opentofu/opentofu:1.11-minimal AS tofu

FROM alpine:3.22
RUN apk add --no-cache ca-certificates git openssh-client helm kubectl
# ssh refuses to run as a user that /etc/passwd lacks.
RUN adduser -D -H -h /tmp -u 65532 argosy
COPY --from=argocd /usr/local/bin/argocd /usr/local/bin/
COPY --from=tofu /usr/local/bin/tofu /usr/local/bin/
COPY argosy /usr/local/bin/
USER 65532
ENTRYPOINT ["argosy"]
