import type { Pack } from '../pack.ts';

export const pdfPack: Pack = { name: 'pdf', tools: [] };
