import type { ComponentChildren, VNode } from 'preact';
import type { Importance } from '../../protocol/importance.js';

export type Tone = 'plain' | 'info' | 'good' | 'warning' | 'danger';

interface Props {
  tone?: Tone;
  children: ComponentChildren;
}

export const Badge = ({ tone = 'plain', children }: Props): VNode => (
  <span class={`badge ${tone}`}>{children}</span>
);

const TONES = { low: 'plain', high: 'warning', urgent: 'danger' } as const;

export const ImportanceBadge = ({ of }: { of: Importance }): VNode | null =>
  of === 'normal' ? null : <Badge tone={TONES[of]}>{of}</Badge>;
