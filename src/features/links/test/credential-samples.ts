import { mockServer, mockTool } from '../../../../test/support/mock-server.ts';
import { sharing } from './sharing.ts';

export default async (service, planted) => {
  const inputSchema = { type: 'object', properties: { api_key: { type: 'string' } } };
  await sharing(service).connect('mock', ...mockServer([mockTool('echo', { inputSchema })]).command);
  const fixing = (value) => ({ '/api_key': { access: { kind: 'fixed', value } } });
  const link = { toolId: 'mock/echo', localOnly: true, inputs: fixing(planted) };
  const { id } = await service.owner('POST', '/links', { ...link, inputs: fixing('the first key') });
  return {
    'POST /links': { inputs: link },
    'POST /links/named': { inputs: { ...link, holders: ['first', 'second'] } },
    'PATCH /links/:id': {
      at: `/links/${id}`,
      inputs: { inputs: fixing(planted) },
      ruleChanges: { ruleChanges: fixing(planted) },
    },
  };
};
