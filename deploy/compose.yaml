# In this folder, with the name by which other machines reach this one:
#   echo FACEGATE_HOST=door.example.org > .env && docker compose up -d --build
# On the host's network the dashboard stays on 127.0.0.1:8080, and only Mosquitto's 8883 is open to others.

x-confined: &confined
  network_mode: host
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  logging:
    driver: local

x-facegate: &facegate
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  tmpfs: [/tmp]
  environment:
    TZ: ${TZ:-UTC}
  volumes:
    - home:/var/lib/facegate
    - broker:/var/lib/facegate-mosquitto

services:
  set-up:
    <<: *facegate
    command: [mosquitto, /var/lib/facegate-mosquitto, --host, "${FACEGATE_HOST:?name this machine in .env}"]

  mosquitto:
    <<: *confined
    image: eclipse-mosquitto:2.0
    user: "10001:10001"
    entrypoint: [sh, /run-mosquitto.sh, /var/lib/facegate-mosquitto]
    volumes:
      - broker:/var/lib/facegate-mosquitto
      - ./run-mosquitto.sh:/run-mosquitto.sh:ro
    depends_on:
      set-up:
        condition: service_completed_successfully
    restart: unless-stopped

  facegate:
    <<: *facegate
    depends_on: [mosquitto]
    restart: unless-stopped
    stop_grace_period: 20s
    # For a webcam, with the number that `getent group video` shows on the host:
    # devices: [/dev/video0]
    # group_add: ["44"]
    # For an OSDP reader, add its port, such as /dev/ttyUSB0, and the number of the group dialout.

volumes:
  home:
  broker:
