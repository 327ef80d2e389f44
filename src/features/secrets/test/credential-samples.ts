export default async (service, planted) => {
  await service.owner('PUT', '/secrets/TOKEN', { value: 'the first value' });
  return { 'PUT /secrets/:name': { at: '/secrets/TOKEN', value: { value: planted } } };
};
