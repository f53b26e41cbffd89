load_from:
  - grpc_server:
      location_name: bancada
      host: code
      port: 4000
