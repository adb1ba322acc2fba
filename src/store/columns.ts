import {
  Column,
  PrimaryColumn,
  PrimaryGeneratedColumn,
  type ColumnOptions,
  type ValueTransformer,
} from 'typeorm';

const asInstant: ValueTransformer = {
  from: (value: Date | null) => value?.toISOString() ?? null,
  to: (value: unknown) => value,
};

const asNumber: ValueTransformer = {
  from: (value: string | number | null) => (value === null ? null : Number(value)),
  to: (value: unknown) => value,
};

export const ProjectKey = (): PropertyDecorator => PrimaryColumn('integer');

export const TimeColumn = (options: ColumnOptions = {}): PropertyDecorator =>
  Column('timestamptz', { transformer: asInstant, ...options });

export const IdColumn = (options: ColumnOptions = {}): PropertyDecorator =>
  Column('bigint', { transformer: asNumber, ...options });

export const IdentityKey = (): PropertyDecorator =>
  PrimaryGeneratedColumn('identity', { type: 'integer', generatedIdentity: 'ALWAYS' });
