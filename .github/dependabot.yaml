version: 2
updates:
  - package-ecosystem: gomod
    directory: /
    schedule: {interval: weekly}
    groups:
      modules: {patterns: ["*"]}
  - package-ecosystem: gomod
    directory: /test/kuberay
    schedule: {interval: monthly}
    allow:
      - {dependency-name: github.com/ray-project/kuberay/ray-operator, dependency-type: all}
  - package-ecosystem: gomod
    directory: /test/promlint
    schedule: {interval: monthly}
  - package-ecosystem: docker
    directory: /
    schedule: {interval: weekly}
  - package-ecosystem: github-actions
    directory: /
    schedule: {interval: monthly}
