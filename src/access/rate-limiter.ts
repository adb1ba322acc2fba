import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Settings } from '../core/settings.js';
import { Problem } from '../protocol/problem.js';

const MINUTE_MS = 60_000;

/** A token bucket for each agent: a minute's writes may come at once, and return evenly. */
@Injectable()
export class RateLimiter {
  private readonly buckets = new LRUCache<string, { left: number; at: number }>({ max: 50_000 });

  constructor(private readonly settings: Settings) {}

  spend(agentKey: string, now = performance.now()): void {
    const { rateLimit } = this.settings;
    if (rateLimit === 0) return;
    const bucket = this.buckets.get(agentKey) ?? { left: rateLimit, at: now };
    const left = Math.min(rateLimit, bucket.left + ((now - bucket.at) * rateLimit) / MINUTE_MS);
    if (left >= 1) return void this.buckets.set(agentKey, { left: left - 1, at: now });

    const retry_after_seconds = Math.ceil(((1 - left) * 60) / rateLimit);
    throw new Problem('rate_limited', `This agent has used its ${rateLimit} writes a minute.`, {
      hint: `Try again in ${retry_after_seconds} s. If you are polling, use wait instead.`,
      retry_after_seconds,
    });
  }
}
