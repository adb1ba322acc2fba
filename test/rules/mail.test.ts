import {
  distinctAddressees,
  replyAddressees,
  replySubject,
} from '../../src/mail/addressing.rules.js';
import { markDelivery } from '../../src/mail/receipts.rules.js';

describe('addressing', () => {
  it('given a name several times, it is kept once, in to before cc', () => {
    expect(distinctAddressees({ to: ['web', 'WEB'], cc: ['*', 'Web'] }, ['web', 'db'])).toEqual({
      to: ['web'],
      cc: ['db'],
    });
  });

  it('given nobody else, "*" is refused', () => {
    expect(() => distinctAddressees({ to: ['*'], cc: [] }, [])).toThrow(/no other agent/);
  });
});

describe('replying', () => {
  const parent = { id: 1, sender_name: 'lead', to: ['api', 'web'], cc: ['db'] };

  it.each([
    ['api', false, { to: ['lead'], cc: [] }],
    ['api', true, { to: ['lead'], cc: ['web', 'db'] }],
    ['lead', false, { to: ['api', 'web'], cc: [] }],
  ])('when %s replies (to all: %s), it goes to %j', (replier, reply_all, addressees) => {
    expect(distinctAddressees(replyAddressees(parent, replier, { reply_all }), [])).toEqual(
      addressees,
    );
  });

  it('given a notice, a reply needs a recipient', () => {
    expect(() => replyAddressees({ ...parent, sender_name: 'agent-mail' }, 'api', {})).toThrow(
      /reads no mail/,
    );
  });

  it.each(['Plan', 'Re: Plan', 'RE: re:Plan'])('given "%s", the subject has one Re:', (subject) => {
    expect(replySubject(subject)).toBe('Re: Plan');
  });
});

describe('receipts', () => {
  const unread = {
    message_id: 1,
    agent_name: 'api',
    needs_ack: true,
    read_at: null,
    acked_at: null,
  };

  it.each([
    [{}, 'read', ['message.read'], ['now', null]],
    [{}, 'ack', ['message.read', 'message.acked'], ['now', 'now']],
    [{ read_at: 'then' }, 'ack', ['message.acked'], ['then', 'now']],
    [{ read_at: 'then', acked_at: 'then' }, 'ack', [], ['then', 'then']],
  ])('given %j, a %s records %j', (state, mark, types, times) => {
    const { events, receipt } = markDelivery({ ...unread, ...state }, mark, 'now');
    expect(events.map(({ type }) => type)).toEqual(types);
    expect([receipt.read_at, receipt.acked_at]).toEqual(times);
  });
});
