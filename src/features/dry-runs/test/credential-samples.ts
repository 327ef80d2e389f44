import { tempFolder } from '../../../../test/support/service.ts';

export default async (service, planted) => {
  const [root, command] = [tempFolder(), `TOKEN=${planted} npm test`];
  const { id } = await service.owner('POST', '/ghost', { root, copy: true, unconfined: true });
  return {
    'POST /ghost': { testCommand: { root, unconfined: true, testCommand: command } },
    'POST /ghost/:id/verify': { at: `/ghost/${id}/verify`, command: { approve: command } },
  };
};
