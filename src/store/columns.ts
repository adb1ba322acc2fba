import { Column, PrimaryColumn, type ColumnOptions, type ValueTransformer } from 'typeorm';

const asInstant: ValueTransformer = {
  from: (value: Date | null) => value?.toISOString() ?? null,
  to: (value: unknown) => value,
};

const asNumber: ValueTransformer = { from: Number, to: (value: unknown) => value };

export const ProjectKey = (): PropertyDecorator => PrimaryColumn('integer');

export const TimeColumn = (options: ColumnOptions = {}): PropertyDecorator =>
  Column('timestamptz', { transformer: asInstant, ...options });

export const IdColumn = (): PropertyDecorator => Column('bigint', { transformer: asNumber });
