"""What a project holds, in the working tree and in its base. Authoring and the guard read it."""
