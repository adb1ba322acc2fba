import type { VNode } from 'preact';
import { tokenNeed } from '../data/api.js';
import { route } from '../place/route.js';
import { ProjectPage } from './project-page.js';
import { ProjectsPage } from './projects-page.js';
import { TokenPrompt } from './token-prompt.js';

export function App(): VNode {
  const { project } = route.value;
  if (tokenNeed.value) return <TokenPrompt />;
  return project ? <ProjectPage key={project} project={project} /> : <ProjectsPage />;
}
