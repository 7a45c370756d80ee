apiVersion: v2
name: argosy
description: The control room for a fleet run by Argo CD, with its agent and its cluster reconciler
type: application
kubeVersion: ">=1.25.0-0"
# `make dist` packages the chart with the release's version in both.
version: 0.1.0
appVersion: 0.1.0
