import { once } from 'node:events';
import { isIPv6, type AddressInfo } from 'node:net';
import type { INestApplication } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { Express } from 'express';
import type { Settings } from '../core/settings.js';
import { StartupError } from '../protocol/problem.js';
import { ChangeFeed } from '../store/change-feed.js';
import { AppModule } from './app.module.js';
import { HttpAccess } from './http/http-access.js';
import { OperationRoutes } from './http/operation-routes.js';
import { staticPages } from './http/pages.js';
import { ServerAdapter } from './http/server-adapter.js';

export interface Service {
  app: INestApplication;
  url: string;
  /** Answers waiters, closes streams, finishes the writes in flight, and closes the database. */
  stop(): Promise<void>;
}

function explain({ code, message }: NodeJS.ErrnoException, { host, port }: Settings): StartupError {
  if (code === 'EADDRINUSE')
    return new StartupError(
      `Port ${port} is taken, perhaps by another agent-mail: use that one, stop it, or set AGENT_MAIL_PORT.`,
    );
  return new StartupError(
    `Cannot listen on ${host} port ${port} (${code ?? message}): set AGENT_MAIL_HOST to an address of this machine, and AGENT_MAIL_PORT above 1023.`,
  );
}

export async function createService(settings: Settings): Promise<Service> {
  const adapter = new ServerAdapter();
  const app = await NestFactory.create(AppModule.with(settings), adapter, {
    bodyParser: false,
    logger: false,
    abortOnError: false,
  });
  const express = adapter.getInstance<Express>();
  express.use(app.get(HttpAccess).checkOrigin);
  app.get(OperationRoutes).addTo(express);
  express.use(staticPages());
  await app.init();

  const server = app.getHttpServer();
  server.on('connection', app.get(HttpAccess).meet);
  try {
    await once(
      server.listen({ port: settings.port, host: settings.host, backlog: 4096 }),
      'listening',
    );
  } catch (error) {
    await app.close();
    throw explain(error as Error, settings);
  }
  const { address, port } = server.address() as AddressInfo;
  const stop = async (): Promise<void> => {
    app.get(ChangeFeed).close();
    await adapter.drain();
    await app.close();
  };
  return { app, url: `http://${isIPv6(address) ? `[${address}]` : address}:${port}`, stop };
}
