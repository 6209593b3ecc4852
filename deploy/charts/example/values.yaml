rayImage: rayproject/ray:2.54.0
port: 6379

gcs-waiter:
  image: ""
