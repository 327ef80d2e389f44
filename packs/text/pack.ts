import type { Pack } from '../pack.ts';

export const textPack: Pack = { name: 'text', tools: [] };
