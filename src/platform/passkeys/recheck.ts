import { LRUCache } from 'lru-cache';
import type { EntryCheck } from '../ledger/ledger.ts';
import { approvingLineOf } from './describe-change.ts';
import { type Assertion, type Credential, checkAssertion, hostOf, keyIdOf, type Statement } from './webauthn.ts';

/** A signature is used within minutes, so older ones need not be remembered. */
const REMEMBERED = 1000;

/**
 * Rechecks each signature with the key that was enrolled at the time, and that none is missing where
 * one was needed. Unlike the chain, this holds against someone who has the data folder's own key.
 */
export function recheckSignatures(enrolledNow: Credential[]): EntryCheck {
  const keys = new Map<string, Credential>();
  const signed = new LRUCache<string, true>({ max: REMEMBERED });

  function requireSigned(request: string): void {
    if (keys.size > 0 && !signed.has(request)) throw new Error('It needed a signature, and there is none before it.');
  }

  function recheck(keyId: string, statement: Statement, assertion: Assertion): Promise<unknown> {
    const key = keys.get(keyId);
    if (key?.host !== hostOf(statement.origin)) throw new Error('It is signed by a key that was not enrolled.');
    signed.set(statement.request, true);
    return checkAssertion(statement, assertion, key);
  }

  return {
    read({ event, facts = {} }) {
      if (event === 'passkey.signed') {
        return recheck(facts.key as string, facts.statement as Statement, facts.assertion as Assertion);
      }
      if (event === 'approval.approved') requireSigned(approvingLineOf(facts.id as string));
      else if (event === 'passkeys.recovered') keys.clear();
      else if (event === 'passkey.added') {
        const id = keyIdOf(facts as Credential);
        requireSigned(`PUT /api/passkeys/keys/${id}`);
        keys.set(id, facts as Credential);
      } else if (event === 'passkey.removed') {
        requireSigned(`DELETE /api/passkeys/keys/${facts.key}`);
        keys.delete(facts.key as string);
      }
      return undefined;
    },
    finish() {
      if (enrolledNow.map(keyIdOf).join() !== [...keys.keys()].join()) {
        throw new Error('The passkeys that are enrolled are not the ones that the ledger records.');
      }
    },
  };
}
