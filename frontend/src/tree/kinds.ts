import {
  Bot,
  Brain,
  FoldVertical,
  GitMerge,
  Info,
  Layers,
  type LucideIcon,
  Paperclip,
  User,
  Wrench,
} from "lucide-react";
import type { EntryKind } from "../protocol.gen";

export const kinds: Record<EntryKind, { icon: LucideIcon; name: string }> = {
  user: { icon: User, name: "Your message" },
  assistant: { icon: Bot, name: "Reply" },
  reasoning: { icon: Brain, name: "Thought" },
  tool: { icon: Wrench, name: "Tool call" },
  notice: { icon: Info, name: "Notice" },
  compaction: { icon: FoldVertical, name: "Compaction" },
  checkpoint: { icon: Layers, name: "Context edit" },
  context: { icon: Paperclip, name: "Added context" },
  branchSummary: { icon: GitMerge, name: "Summary of a branch" },
};
