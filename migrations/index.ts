import { CreateSchema1798156800000 } from './1798156800000-create-schema.js';

/** Oldest first. A released migration is never edited: add another. */
export const MIGRATIONS = [CreateSchema1798156800000];

/** TypeORM records each migration under the timestamp that ends its class name. */
export const SCHEMA_VERSION = Number(MIGRATIONS.at(-1)!.name.slice(-13));
