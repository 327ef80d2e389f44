import { host, useValue } from '@hermes/plugin-sdk';
import { useEffect, useState } from 'react';
import { messageOf } from '../../platform/contract/errors.ts';
import type { ReplyOf, Route } from '../../platform/contract/route.ts';
import { ask } from './app.ts';

const POLL_MILLISECONDS = 3000;

/** Both are absent while the first answer is on its way. */
export interface Polled<T> {
  value?: T;
  problem?: string;
}

/** A route's answer, kept fresh by asking again, since the app's sockets do not work over every remote. */
export function usePolled<R extends Route & { method: 'GET' }>(route: R): Polled<ReplyOf<R>> & { refresh(): void } {
  const profile = useValue(host.state.profile);
  const [polled, setPolled] = useState<Polled<ReplyOf<R>> & { profile?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout>;
    void ask<Route>(route)
      .then(
        (value) => ({ value: value as ReplyOf<R> }),
        (error) => ({ problem: messageOf(error) }),
      )
      .then((outcome) => {
        if (!isCurrent) return;
        setPolled({ ...outcome, profile });
        timer = setTimeout(() => setRound(round + 1), POLL_MILLISECONDS);
      });
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [route, profile, round]);
  return { ...(polled.profile === profile && polled), refresh: () => setRound((last) => last + 1) };
}
