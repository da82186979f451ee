admins: [deploy]
http_port: 8080
