services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: agent_mail
      # The database's port is not published: only the service can reach it.
      POSTGRES_PASSWORD: agent_mail
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that initialises the volume listens on its socket only.
      test: ['CMD', 'pg_isready', '--host=127.0.0.1', '--username=agent_mail']
      interval: 2s
      retries: 30

  agent-mail:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      AGENT_MAIL_DATABASE_URL: postgres://agent_mail:agent_mail@postgres/agent_mail
      # Safe only while the port below is published on loopback. A token overrides it.
      AGENT_MAIL_ALLOW_ANONYMOUS: 'true'
      AGENT_MAIL_ADMIN_TOKEN: ${AGENT_MAIL_ADMIN_TOKEN:-}
      # The names by which other containers call.
      AGENT_MAIL_ALLOWED_HOSTS: agent-mail,host.docker.internal,${AGENT_MAIL_ALLOWED_HOSTS:-}
    ports:
      - '127.0.0.1:3847:3847'

volumes:
  postgres-data:
