import type { FastifyRequest } from 'fastify';
import { approvalRoutes } from '../approvals/contract/routes.ts';
import { type Inbox, refuseUnlessApprovable } from '../approvals/inbox.ts';
import { narrowed } from '../approvals/narrowing.ts';
import { isJsonObject, type Json, type JsonObject } from '../contract/json.ts';
import { concealCredentials } from './conceal.ts';
import type { SignSubject } from './contract/passkeys.ts';

/** The method and the path with its parameters decoded, so that one request has one spelling. */
export function requestLineOf({ method, routeOptions, params }: FastifyRequest): string {
  const values = params as Record<string, string>;
  return `${method} ${routeOptions.url?.replace(/:(\w+)|\*/g, (whole, name) => values[name ?? whole] ?? '')}`;
}

export function approvingLineOf(approvalId: string): string {
  return `POST /api/approvals/${approvalId}/approve`;
}

/** What the signing page shows. Its address is printed in terminals and logs, so it holds no credential. */
export async function describeChange(request: FastifyRequest, inbox: Inbox): Promise<SignSubject> {
  const line = requestLineOf(request);
  const { id = '' } = request.params as { id?: string };
  if (line === approvingLineOf(id)) {
    const asked = inbox.get(id);
    // Nobody is asked to sign what can no longer be approved.
    refuseUnlessApprovable(asked);
    const action = narrowed(
      asked.action,
      asked.narrowable,
      approvalRoutes.approve.body.parse(request.body).narrow ?? {},
    );
    return { type: 'approval', approval: { ...asked, action } };
  }
  const entries = concealCredentials(await entriesOf(request), request.routeOptions.config.route?.secrets);
  const params = { ...(request.params as Record<string, string>) };
  const { search } = new URL(request.url, 'http://localhost');
  const route = `${request.method} ${request.routeOptions.url}`;
  const sentence = request.routeOptions.config.route?.sentence ?? route;
  return { type: 'change', route, sentence, request: line + search, params, entries };
}

/** The route's own description of a request, or else all that was sent. */
async function entriesOf(request: FastifyRequest): Promise<JsonObject> {
  const { describe } = request.routeOptions.config;
  if (describe) return JSON.parse(JSON.stringify(await describe(request)));
  const body = (request.body ?? {}) as Json;
  return isJsonObject(body) ? body : { body };
}
