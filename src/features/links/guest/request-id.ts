import { z } from 'zod';

export const requestIdPattern = /^[A-Za-z0-9._~-]{16,80}$/;

export const requestIdSchema = z
  .string()
  .regex(requestIdPattern, 'A request id is 16 to 80 URL-safe characters, such as a UUID.');
