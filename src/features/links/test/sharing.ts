import { guestOf } from '../../../../test/support/service.ts';
import { connect } from '../../servers/test/helpers.ts';

/** Adds to a service in this process what the tests of links ask of a built one. */
export function sharing(service) {
  return {
    ...service,
    /** Unconfined, since a sandbox needs the build. */
    async connect(name, ...command) {
      const { state, problem } = await connect(service, name, { command }, { allow: { unconfined: true } });
      if (state !== 'ready') throw new Error(`${name} did not connect: ${problem}`);
    },
    /** Makes a link, giving any confirmation that the tool needs. */
    async share(toolId, settings = {}) {
      const { tool } = await service.owner('POST', '/links/preview', { toolId });
      return service.owner('POST', '/links', { toolId, confirm: tool.fingerprint, ...settings });
    },
    guestOf: (url) => guestOf(url, service.send),
  };
}
