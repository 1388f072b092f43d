names += []
