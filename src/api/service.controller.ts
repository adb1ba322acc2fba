import { Controller, Get, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Metrics } from '../core/metrics.js';
import { Catalogue } from '../store/catalogue.js';
import { HttpAccess } from './http/http-access.js';
import { openApiDocument } from './openapi.js';

/** The routes about the service itself. */
@Controller()
export class ServiceController {
  constructor(
    private readonly catalogue: Catalogue,
    private readonly access: HttpAccess,
    private readonly metrics: Metrics,
  ) {}

  @Get('metrics')
  async scrape(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.access.identify(request);
    const { registry } = this.metrics;
    response.setHeader('content-type', registry.contentType).end(await registry.metrics());
  }

  @Get('openapi.json')
  openApi(): object {
    return openApiDocument(this.catalogue.operations);
  }
}
