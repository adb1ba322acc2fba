import { Controller, Get, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Metrics } from '../core/metrics.js';
import { Doorkeeper } from './http/doorkeeper.js';
import { openApiDocument } from './openapi.js';

/** The routes about the service itself. */
@Controller()
export class ServiceController {
  constructor(
    private readonly doorkeeper: Doorkeeper,
    private readonly metrics: Metrics,
  ) {}

  @Get('metrics')
  async scrape(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.doorkeeper.identify(request);
    const { registry } = this.metrics;
    response.setHeader('content-type', registry.contentType).end(await registry.metrics());
  }

  @Get('openapi.json')
  openApi(): object {
    return openApiDocument();
  }
}
