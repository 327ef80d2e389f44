import type { ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { serve } from '../doors/serve.ts';
import { newId } from '../system/keys.ts';
import { bridge } from './contract/routes.ts';
import type { HermesFacts, HermesJobs, HermesProcesses, JobOptions } from './types.ts';

interface Attachment {
  process: number;
  agent: string;
  lines: ServerResponse;
}

interface SentJob {
  to: Attachment;
  resolve(output: unknown): void;
  reject(refusal: Refusal): void;
}

/** Each Hermes process holds one reply open, which carries its jobs and closes however the process ends. */
export class Processes implements HermesProcesses {
  readonly #attached = new Set<Attachment>();
  readonly #sent = new Map<string, SentJob>();

  constructor(private readonly core: Core) {
    core.changes.on('agents', () => {
      for (const { agent, lines } of this.#attached) if (core.agents.isRevoked(agent)) lines.destroy();
    });
  }

  list(): number[] {
    return [...new Set([...this.#attached].map(({ process }) => process))];
  }

  read<Fact extends keyof HermesFacts>(fact: Fact, name: string, options: JobOptions): Promise<HermesFacts[Fact]> {
    return this.run('read', { fact, name }, options);
  }

  run<Output>(name: keyof HermesJobs, input: object, { signal, process }: JobOptions): Promise<Output> {
    const to = [...this.#attached].find((each) => process === undefined || each.process === process);
    if (!to || signal.aborted) return Promise.reject(new Refusal('tool_unavailable', 'Hermes is not running.'));
    const id = newId();
    const giveUp = (): void => this.#sent.get(id)?.reject(new Refusal('too_slow', 'Hermes did not answer in time.'));
    signal.addEventListener('abort', giveUp);
    return new Promise<Output>((resolve, reject) => {
      this.#sent.set(id, { to, resolve: resolve as SentJob['resolve'], reject });
      to.lines.write(`${JSON.stringify({ id, name, input })}\n`);
    }).finally(() => {
      this.#sent.delete(id);
      signal.removeEventListener('abort', giveUp);
    });
  }

  routes(app: FastifyInstance): void {
    serve(app, bridge.attach, ({ request, body: { process } }, reply) => {
      const attachment = { process, agent: request.agent.id, lines: reply.hijack().raw };
      attachment.lines.once('close', () => this.#detach(attachment));
      attachment.lines.writeHead(200, { 'content-type': 'application/x-ndjson' }).write('{}\n');
      this.#attached.add(attachment);
      this.core.changes.emit('hermes-processes');
      return reply;
    });
    serve(app, bridge.answerJob, ({ params, body: { output, error } }) => {
      const job = this.#sent.get(params.id);
      if (error === undefined) job?.resolve(output);
      else job?.reject(new Refusal('conflict', error));
      return {};
    });
  }

  stop(): void {
    for (const { lines } of this.#attached) lines.end();
    this.#attached.clear();
  }

  #detach(attachment: Attachment): void {
    for (const { to, reject } of this.#sent.values()) {
      if (to === attachment) reject(new Refusal('host_offline', 'The Hermes process ended before it answered.'));
    }
    if (this.#attached.delete(attachment)) this.core.changes.emit('hermes-processes');
  }
}
