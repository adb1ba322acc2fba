import type { Instant } from '../common/time.js';
import type { MessageHeader, Receipt } from './mail.answers.js';
import type { DeliveryState } from './mail.entities.js';
import type { ReceiptEvent } from './mail.events.js';

export type Mark = 'read' | 'ack';

/** Acking also marks read. A repeat records nothing, and keeps the first times. */
export function markDelivery(
  delivery: DeliveryState,
  mark: Mark,
  now: Instant,
): { events: ReceiptEvent[]; receipt: Receipt } {
  const { message_id, agent_name, read_at, acked_at, needs_ack } = delivery;
  const acks = mark === 'ack' && acked_at === null;
  const events: ReceiptEvent[] = [];
  if (read_at === null)
    events.push({ type: 'message.read', agent_name, data: { message_id, agent_name } });
  if (acks)
    events.push({
      type: 'message.acked',
      agent_name,
      data: { message_id, agent_name, was_owed: needs_ack },
    });
  return {
    events,
    receipt: { message_id, agent_name, read_at: read_at ?? now, acked_at: acks ? now : acked_at },
  };
}

/** Leaves `withdrawn` out unless it is true, as few messages are withdrawn. */
export const markedIfWithdrawn = <T extends Pick<DeliveryState, 'withdrawn'>>({
  withdrawn,
  ...rest
}: T): Omit<T, 'withdrawn'> & { withdrawn?: true } => ({
  ...rest,
  ...(withdrawn && { withdrawn }),
});

export function receiptOf(
  { ack_required, to }: MessageHeader,
  { needs_ack, ...state }: DeliveryState,
): Receipt {
  const receipt = markedIfWithdrawn(state);
  const isUnacked = ack_required && to.includes(receipt.agent_name) && !receipt.acked_at;
  return isUnacked && !needs_ack ? { ...receipt, ack_waived: true } : receipt;
}
