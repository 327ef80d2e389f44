import type { FastifyRequest } from 'fastify';
import { decisionSchema } from '../core/approvals/decision.ts';
import { type Inbox, refuseUnlessPending } from '../core/approvals/inbox.ts';
import { narrowed } from '../core/approvals/narrowing.ts';
import type { Json, JsonObject } from '../protocol/json.ts';
import type { SignSubject } from '../protocol/passkeys.ts';

/** The entries of a request in which the owner's routes take credentials. */
const SECRET_ENTRIES = ['key', 'value', 'values', 'secret', 'headers', 'oauth'];
const SECRET_VARIABLE = /key|token|secret|passw|credential|auth/i;

/** The method and the path with its parameters decoded, so that one request has one spelling. */
export function requestLineOf({ method, routeOptions, params }: FastifyRequest): string {
  const values = params as Record<string, string>;
  return `${method} ${routeOptions.url?.replace(/:(\w+)|\*/g, (whole, name) => values[name ?? whole] ?? '')}`;
}

export function approvingLineOf(approvalId: string): string {
  return `POST /api/approvals/${approvalId}/approve`;
}

/** What the signing page shows. Its address is printed in terminals and logs, so it holds no credential. */
export function describeChange(request: FastifyRequest, inbox: Inbox): SignSubject {
  const line = requestLineOf(request);
  const { id = '' } = request.params as { id?: string };
  if (line === approvingLineOf(id)) {
    const asked = inbox.get(id);
    // Nobody is asked to sign what can no longer be approved.
    if (asked.state !== 'approved') refuseUnlessPending(asked);
    const action = narrowed(asked.action, asked.narrowable, decisionSchema.parse(request.body).narrow ?? {});
    return { type: 'approval', approval: { ...asked, action } };
  }
  const body = (request.body ?? {}) as Json;
  const entries = mapEntries(isObject(body) ? body : { body }, (name, value) => {
    if (name !== 'env' || !isObject(value)) return SECRET_ENTRIES.includes(name) ? concealed(value) : value;
    return mapEntries(value, (variable, text) => (SECRET_VARIABLE.test(variable) ? concealed(text) : text));
  });
  const { search } = new URL(request.url, 'http://localhost');
  return { type: 'change', route: `${request.method} ${request.routeOptions.url}`, request: line + search, entries };
}

function concealed(value: Json): Json {
  if (isObject(value)) return mapEntries(value, (_name, inner) => (inner === null ? null : '••••••'));
  return value === null ? null : '••••••';
}

function isObject(value: Json): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function mapEntries(object: JsonObject, change: (name: string, value: Json) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(name, value)]));
}
