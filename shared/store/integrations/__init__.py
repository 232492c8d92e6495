"""What connects other systems to the site: tokens, webhooks, door screens and Home Assistant."""
